firn_add_core_part(claims SOURCES claim_service.cpp claim_task.cpp held_claim.cpp new_claim.cpp)
