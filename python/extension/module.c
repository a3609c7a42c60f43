/* The module, its errors, options and events. */
#include "extension.h"

/* Every generator and sequence of the process reports here. */
static firn_events* events;
static PyObject* error_class;

static PyObject* replacing_bad_bytes(const char* text) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject* raise_error(const firn_error* error) {
  PyObject* wait = error->retry_after_ns < 0
                       ? Py_NewRef(Py_None)
                       : PyFloat_FromDouble((double)error->retry_after_ns / 1e9);
  PyObject* raised = PyObject_CallFunction(error_class, "sNN", firn_code_name(error->code),
                                           replacing_bad_bytes(error->message), wait);
  if (raised != NULL) PyErr_SetObject(error_class, raised);
  Py_XDECREF(raised);
  return NULL;
}

PyObject* none_or_error(int code, const firn_error* error) {
  return code == FIRN_OK ? Py_NewRef(Py_None) : raise_error(error);
}

PyObject* text_or_error(int code, const char* text, const firn_error* error) {
  return code == FIRN_OK ? PyUnicode_FromString(text) : raise_error(error);
}

PyObject* document_or_error(int code, char* json, const firn_error* error) {
  PyObject* text = text_or_error(code, json, error);
  firn_text_free(json);
  return text;
}

PyObject* filled_list(int (*fill)(void*, int64_t*, size_t, firn_error*), void* source,
                      PyObject* count) {
  const Py_ssize_t size = PyNumber_AsSsize_t(count, PyExc_OverflowError);
  if (size == -1 && PyErr_Occurred()) return NULL;
  int64_t* numbers = PyMem_New(int64_t, size);
  if (numbers == NULL) return PyErr_NoMemory();
  NEW_ERROR(error);
  int code = FIRN_OK;
  WITHOUT_GIL(code = fill(source, numbers, (size_t)size, &error));
  PyObject* list = code == FIRN_OK ? PyList_New(size) : raise_error(&error);
  for (Py_ssize_t i = 0; list != NULL && i < size; ++i) {
    PyObject* number = PyLong_FromLongLong(numbers[i]);
    if (number == NULL || PyList_SetItem(list, i, number) < 0) Py_CLEAR(list);
  }
  PyMem_Free(numbers);
  return list;
}

int as_options(PyObject* capsule, void* options) {
  return (*(void**)options = PyCapsule_GetPointer(capsule, "firn.options")) != NULL;
}

static void free_options(PyObject* capsule) {
  firn_options_free(PyCapsule_GetPointer(capsule, "firn.options"));
}

static PyObject* new_options(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  NEW_ERROR(error);
  firn_options* options = NULL;
  if (firn_options_new_r(&options, &error) || firn_options_send_events(options, events, &error)) {
    firn_options_free(options);
    return raise_error(&error);
  }
  return PyCapsule_New(options, "firn.options", free_options);
}

static PyObject* set_option(PyObject* Py_UNUSED(module), PyObject* arguments) {
  firn_options* options = NULL;
  const char* name = NULL;
  const char* value = NULL;
  if (!PyArg_ParseTuple(arguments, "O&yy", as_options, &options, &name, &value)) return NULL;
  NEW_ERROR(error);
  return none_or_error(firn_options_set_r(options, name, value, &error), &error);
}

static PyObject* read_environment(PyObject* Py_UNUSED(module), PyObject* arguments) {
  firn_options* options = NULL;
  const char* config = NULL;
  if (!PyArg_ParseTuple(arguments, "O&y", as_options, &options, &config)) return NULL;
  NEW_ERROR(error);
  return none_or_error(firn_options_from_environment_r(options, config, &error), &error);
}

static PyObject* pull_event(PyObject* Py_UNUSED(module), PyObject* arguments) {
  long long timeout_ms = 0;
  if (!PyArg_ParseTuple(arguments, "L", &timeout_ms)) return NULL;
  firn_pulled_event event = {.size = sizeof event};
  int pulled = 0;
  WITHOUT_GIL(pulled = firn_events_pull(events, timeout_ms, &event));
  if (pulled != 1) Py_RETURN_NONE;
  return Py_BuildValue("iNziK", event.severity, replacing_bad_bytes(event.message), event.alarm,
                       event.raised, (unsigned long long)event.dropped);
}

static PyMethodDef module_functions[] = {{"options", new_options, METH_NOARGS, NULL},
                                         {"set_option", set_option, METH_VARARGS, NULL},
                                         {"read_environment", read_environment, METH_VARARGS, NULL},
                                         {"pull_event", pull_event, METH_VARARGS, NULL},
                                         {NULL, NULL, 0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "firn._native", .m_size = -1,
                                 .m_methods = module_functions};

PyMODINIT_FUNC PyInit__native(void) {  // NOLINT(readability-identifier-naming): Python's name.
  PyObject* errors = PyImport_ImportModule("firn._errors");
  error_class = errors != NULL ? PyObject_GetAttrString(errors, "Error") : NULL;
  Py_XDECREF(errors);
  if (error_class == NULL) return NULL;
  NEW_ERROR(error);
  if (firn_events_new(1024, &events, &error) != FIRN_OK) return raise_error(&error);

  PyObject* module = PyModule_Create(&definition);
  if (module != NULL &&
      (add_generator(module) < 0 || add_sequence(module) < 0 || add_values(module) < 0)) {
    Py_CLEAR(module);
  }
  return module;
}
