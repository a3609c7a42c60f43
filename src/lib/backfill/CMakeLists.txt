firn_add_core_part(backfill SOURCES backfill.cpp claimer.cpp schedule.cpp)
