module firn.internal/bench

go 1.19

require (
	firn.internal/firn v0.3.0
	github.com/bwmarrin/snowflake v0.3.0
)

replace firn.internal/firn => ../../../clients/go
