package store

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Flatten writes a value's fields in order, with no names. Only the program that
// wrote the result can read it. A stand-in reads such a value on each call, and a
// first use of encoding/json would be a tenth of its whole cost.
func Flatten(value any) []byte { return flatten(nil, reflect.ValueOf(value)) }

func appendNumber(out []byte, n int) []byte { return append(strconv.AppendInt(out, int64(n), 10), ' ') }

func flatten(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return append(strconv.AppendBool(out, v.Bool()), ' ')
	case reflect.Int, reflect.Int64:
		return append(strconv.AppendInt(out, v.Int(), 10), ' ')
	case reflect.String:
		return append(append(appendNumber(out, v.Len()), v.String()...), '\n')
	case reflect.Struct:
		for i := range v.NumField() {
			out = flatten(out, v.Field(i))
		}
	case reflect.Slice:
		out = appendNumber(out, v.Len())
		for i := range v.Len() {
			out = flatten(out, v.Index(i))
		}
	case reflect.Map:
		out = appendNumber(out, v.Len())
		for _, key := range slices.SortedFunc(slices.Values(v.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			out = flatten(flatten(out, key), v.MapIndex(key))
		}
	case reflect.Pointer:
		if out = flatten(out, reflect.ValueOf(!v.IsNil())); !v.IsNil() {
			out = flatten(out, v.Elem())
		}
	default:
		panic("cannot flatten a " + v.Type().String())
	}
	return out
}

// Unflatten reads what Flatten wrote into the value that pointer points to.
func Unflatten(data []byte, pointer any) error {
	r := flatReader{rest: string(data)}
	if r.read(reflect.ValueOf(pointer).Elem()); r.damaged || r.rest != "" {
		return errors.New("its record cannot be read")
	}
	return nil
}

type flatReader struct {
	rest    string
	damaged bool
}

func (r *flatReader) word() (word string) {
	word, r.rest, _ = strings.Cut(r.rest, " ")
	return word
}

func (r *flatReader) number() int64 {
	n, err := strconv.ParseInt(r.word(), 10, 64)
	r.damaged = r.damaged || err != nil
	return n
}

func (r *flatReader) length() int {
	n := r.number()
	if r.damaged = r.damaged || n < 0 || n > int64(len(r.rest)); r.damaged {
		return 0
	}
	return int(n)
}

func (r *flatReader) read(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(r.word() == "true")
	case reflect.Int, reflect.Int64:
		v.SetInt(r.number())
	case reflect.String:
		n := r.length()
		v.SetString(r.rest[:n])
		r.rest = strings.TrimPrefix(r.rest[n:], "\n")
	case reflect.Struct:
		for i := range v.NumField() {
			r.read(v.Field(i))
		}
	case reflect.Slice:
		n := r.length()
		v.Grow(n)
		v.SetLen(n)
		for i := range n {
			r.read(v.Index(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.length() {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			r.read(key)
			r.read(value)
			v.SetMapIndex(key, value)
		}
	case reflect.Pointer:
		if r.word() == "true" {
			v.Set(reflect.New(v.Type().Elem()))
			r.read(v.Elem())
		}
	}
}
