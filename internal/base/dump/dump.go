package dump

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// maxDepth is how many pointers, slices and maps are followed, one within the other. It also ends any cycle.
const maxDepth = 12

// Append appends a value's contents. Of a struct that has exported fields it leaves out the others,
// as an encoder would: they are caches and bookkeeping.
func Append(b []byte, value any) []byte {
	var d dumper
	return d.append(b, reflect.ValueOf(value))
}

type dumper struct {
	path  [maxDepth]reference // that lead to the present value
	depth int
}

type reference struct {
	address uintptr
	typ     reflect.Type
}

var location = reflect.TypeFor[*time.Location]() // It is loaded on first use.

func (d *dumper) append(b []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	case v.CanInt():
		return strconv.AppendInt(b, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(b, v.Uint(), 10)
	case v.CanFloat():
		return strconv.AppendFloat(b, v.Float(), 'g', -1, 64)
	case kind == reflect.String:
		return append(append(append(b, '"'), v.String()...), '"')
	case kind == reflect.Interface:
		return d.append(b, v.Elem())
	case kind == reflect.Struct:
		return d.appendStruct(b, v)
	case kind == reflect.Array:
		return d.appendList(b, v)
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return append(append(append(b, '"'), v.Bytes()...), '"')
	case kind == reflect.Slice, kind == reflect.Map, kind == reflect.Pointer && v.Type() != location:
		return d.follow(b, v)
	}
	return append(b, '_')
}

func (d *dumper) follow(b []byte, v reflect.Value) []byte {
	to := reference{v.Pointer(), v.Type()}
	if d.depth == maxDepth || slices.Contains(d.path[:d.depth], to) {
		return append(b, "..."...)
	}
	d.path[d.depth] = to
	d.depth++
	switch v.Kind() {
	case reflect.Slice:
		b = d.appendList(b, v)
	case reflect.Map:
		var entries []string
		for key, value := range v.Seq2() {
			entries = append(entries, string(d.append(append(d.append(nil, key), ':'), value)))
		}
		slices.Sort(entries)
		b = append(b, "map["+strings.Join(entries, " ")+"]"...)
	default:
		b = d.append(b, v.Elem())
	}
	d.depth--
	return b
}

func (d *dumper) appendList(b []byte, v reflect.Value) []byte {
	b = append(b, '[')
	for i := range v.Len() {
		if i > 0 {
			b = append(b, ' ')
		}
		b = d.append(b, v.Index(i))
	}
	return append(b, ']')
}

func (d *dumper) appendStruct(b []byte, v reflect.Value) []byte {
	b = append(b, '{')
	for i, f := range fieldsOf(v.Type()) {
		if i > 0 {
			b = append(b, ' ')
		}
		b = d.append(append(append(b, f.name...), ':'), v.Field(f.index))
	}
	return append(b, '}')
}

type field struct {
	index int
	name  string
}

var knownFields sync.Map // of []field, by type

func fieldsOf(t reflect.Type) []field {
	if known, ok := knownFields.Load(t); ok {
		return known.([]field)
	}
	var all, public []field
	for f := range t.Fields() {
		all = append(all, field{f.Index[0], f.Name})
		if f.IsExported() || f.Anonymous {
			public = append(public, field{f.Index[0], f.Name})
		}
	}
	if !slices.ContainsFunc(public, func(f field) bool { return !t.Field(f.index).Anonymous }) {
		public = all
	}
	knownFields.Store(t, public)
	return public
}
