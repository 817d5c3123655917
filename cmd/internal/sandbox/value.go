package sandbox

import "reflect"

// value appends plain data: structs, slices, pointers, strings, whole numbers and truth values.
// For a report that is several times quicker than JSON, in both directions.
func (e *encoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		e.text(v.String())
	case reflect.Int, reflect.Int64:
		e.number(uint64(v.Int()))
	case reflect.Bool:
		e.truth(v.Bool())
	case reflect.Struct:
		for i := range v.NumField() {
			e.value(v.Field(i))
		}
	case reflect.Pointer:
		if e.truth(!v.IsNil()); !v.IsNil() {
			e.value(v.Elem())
		}
	case reflect.Slice:
		if e.truth(!v.IsNil()); !v.IsNil() {
			e.number(uint64(v.Len()))
			for i := range v.Len() {
				e.value(v.Index(i))
			}
		}
	default:
		panic("sandbox: cannot send a " + v.Type().String())
	}
}

func (e *encoder) truth(is bool) {
	if is {
		e.number(1)
	} else {
		e.number(0)
	}
}

// value fills v, which is zero, from what [encoder.value] wrote for its type.
func (d *decoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(d.text())
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(d.number()))
	case reflect.Bool:
		v.SetBool(d.number() != 0)
	case reflect.Struct:
		for i := range v.NumField() {
			d.value(v.Field(i))
		}
	case reflect.Pointer:
		if d.number() != 0 {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case reflect.Slice:
		if d.number() == 0 {
			return
		}
		// The room grows with what has arrived, whatever number was claimed.
		const most = 64
		n := d.number()
		v.Set(reflect.MakeSlice(v.Type(), 0, int(min(n, most))))
		for i := 0; uint64(i) < n && !d.failed; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			d.value(v.Index(i))
		}
	default:
		d.fail()
	}
}
