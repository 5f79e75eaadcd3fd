// Package hidden lets a public type carry what only the simulator's own packages may use.
//
// The type embeds a [Field] under an unexported alias, so that its documentation shows nothing of it:
//
//	type engine = hidden.Field[machinery]
//	type Handle struct{ engine }
//
// [Of] then gives the value to any package that may import this one, which users' packages may not.
package hidden

// A Field holds the hidden part of a value.
type Field[T any] struct{ value T }

func (f *Field[T]) hidden() *T { return &f.value }

// Of returns the hidden part of a value whose type embeds a Field.
func Of[T any](holder interface{ hidden() *T }) *T { return holder.hidden() }

// In is [Of] for the package that declares the type, which can name the field. It costs nothing.
func In[T any](f *Field[T]) *T { return &f.value }
