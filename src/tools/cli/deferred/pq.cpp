#include <libpq-fe.h>

#include "tools/cli/deferred/deferred.hpp"

constexpr const char* libpq = "libpq.so.5";

FIRN_DEFER(libpq, void, PQclear, (PGresult * res), (res))
FIRN_DEFER(libpq, char*, PQcmdTuples, (PGresult * res), (res))
FIRN_DEFER(libpq, PostgresPollingStatusType, PQconnectPoll, (PGconn * conn), (conn))
FIRN_DEFER(libpq, PGconn*, PQconnectStartParams,
           (const char* const* keywords, const char* const* values, int expand_dbname),
           (keywords, values, expand_dbname))
FIRN_DEFER(libpq, int, PQconsumeInput, (PGconn * conn), (conn))
FIRN_DEFER(libpq, int, PQenterPipelineMode, (PGconn * conn), (conn))
FIRN_DEFER(libpq, char*, PQerrorMessage, (const PGconn* conn), (conn))
FIRN_DEFER(libpq, void, PQfinish, (PGconn * conn), (conn))
FIRN_DEFER(libpq, int, PQflush, (PGconn * conn), (conn))
FIRN_DEFER(libpq, PGresult*, PQgetResult, (PGconn * conn), (conn))
FIRN_DEFER(libpq, int, PQgetisnull, (const PGresult* res, int tup_num, int field_num),
           (res, tup_num, field_num))
FIRN_DEFER(libpq, char*, PQgetvalue, (const PGresult* res, int tup_num, int field_num),
           (res, tup_num, field_num))
FIRN_DEFER(libpq, int, PQisBusy, (PGconn * conn), (conn))
FIRN_DEFER(libpq, int, PQnfields, (const PGresult* res), (res))
FIRN_DEFER(libpq, int, PQntuples, (const PGresult* res), (res))
FIRN_DEFER(libpq, int, PQpipelineSync, (PGconn * conn), (conn))
FIRN_DEFER(libpq, char*, PQresultErrorField, (const PGresult* res, int fieldcode), (res, fieldcode))
FIRN_DEFER(libpq, char*, PQresultErrorMessage, (const PGresult* res), (res))
FIRN_DEFER(libpq, ExecStatusType, PQresultStatus, (const PGresult* res), (res))
// NOLINTBEGIN(readability-identifier-naming): the names are libpq's.
FIRN_DEFER(libpq, int, PQsendQueryParams,
           (PGconn * conn, const char* command, int nParams, const Oid* paramTypes,
            const char* const* paramValues, const int* paramLengths, const int* paramFormats,
            int resultFormat),
           (conn, command, nParams, paramTypes, paramValues, paramLengths, paramFormats,
            resultFormat))
// NOLINTEND(readability-identifier-naming)
FIRN_DEFER(libpq, PGVerbosity, PQsetErrorVerbosity, (PGconn * conn, PGVerbosity verbosity),
           (conn, verbosity))
FIRN_DEFER(libpq, PQnoticeReceiver, PQsetNoticeReceiver,
           (PGconn * conn, PQnoticeReceiver proc, void* arg), (conn, proc, arg))
FIRN_DEFER(libpq, int, PQsetnonblocking, (PGconn * conn, int arg), (conn, arg))
FIRN_DEFER(libpq, int, PQsocket, (const PGconn* conn), (conn))
FIRN_DEFER(libpq, ConnStatusType, PQstatus, (const PGconn* conn), (conn))
