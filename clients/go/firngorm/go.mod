module firn.internal/firn/firngorm

go 1.19

require (
	firn.internal/firn v0.3.0
	gorm.io/gorm v1.31.2
)

require (
	github.com/jinzhu/inflection v1.0.0 // indirect
	github.com/jinzhu/now v1.1.5 // indirect
	golang.org/x/text v0.20.0 // indirect
)

replace firn.internal/firn => ../
