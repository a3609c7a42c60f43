module firn.internal/firn

go 1.19
