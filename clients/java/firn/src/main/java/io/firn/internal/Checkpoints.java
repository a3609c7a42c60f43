package io.firn.internal;

import io.firn.internal.embedded.EmbeddedBackend;
import io.firn.internal.remote.HttpClients;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/** Hears of the checkpoints of CRaC and SnapStart. It uses reflection, so as to need neither. */
public final class Checkpoints {
  private static final Set<Restorable> OPEN =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** The runtime holds it only weakly. Null where there are no checkpoints. */
  private static final Object RESOURCE = register();

  private Checkpoints() {}

  /**
   * Returns whether the runtime makes checkpoints. Whoever registers with it after the first call
   * is stopped before firn and started after it.
   */
  public static boolean listen() {
    return RESOURCE != null;
  }

  static void add(Restorable generator) {
    OPEN.add(generator);
  }

  private static Object register() {
    // The property is how a runtime such as Lambda's names its own copy of the interfaces.
    return Stream.of("org.crac", System.getProperty("org.crac.Core.Compat"), "jdk.crac")
        .filter(Objects::nonNull)
        .map(Checkpoints::registerWith)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static Object registerWith(String api) {
    try {
      Class<?> type = Class.forName(api + ".Resource");
      Object resource =
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, Checkpoints::hear);
      Object context = Class.forName(api + ".Core").getMethod("getGlobalContext").invoke(null);
      Class.forName(api + ".Context").getMethod("register", type).invoke(context, resource);
      return resource;
    } catch (ClassNotFoundException absent) {
      return null;
    } catch (ReflectiveOperationException e) {
      Events.LOG.log(Level.WARNING, "cannot hear of checkpoints through " + api, e);
      return null;
    }
  }

  private static Object hear(Object proxy, Method method, Object[] arguments)
      throws InterruptedException {
    return switch (method.getName()) {
      case "beforeCheckpoint" -> suspendAll();
      case "afterRestore" -> restoreAll();
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      default -> "firn";
    };
  }

  private static Void suspendAll() throws InterruptedException {
    generators().forEach(Restorable::suspend);
    HttpClients.endAll();
    EmbeddedBackend.collectAll();
    return null;
  }

  private static Void restoreAll() {
    generators().forEach(Restorable::restore);
    return null;
  }

  private static List<Restorable> generators() {
    return List.of(OPEN.toArray(new Restorable[0]));
  }
}
