// Package gormplugin lets package firn know of the plugin without depending on GORM.
package gormplugin

import "sync/atomic"

// InUse is set once a database has the plugin.
var InUse atomic.Bool
