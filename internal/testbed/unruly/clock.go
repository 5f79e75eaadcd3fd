package unruly

import "time"

func stampWithTime(n *node) { n.tell(2, time.Now().UnixNano()) }

func jitterByTime(n *node) { n.tellIn(time.Duration(time.Now().UnixNano() % 999_983)) }
