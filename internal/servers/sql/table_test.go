package sql

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTableReadsBackExactly(t *testing.T) {
	cell := rapid.OneOf(
		rapid.SampledFrom([][]byte{nil, {}, []byte("NULL"), []byte(`"NULL"`), []byte(`\t`)}),
		rapid.SliceOfN(rapid.Byte(), 1, 5),
		rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }),
	)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 1, 5).Draw(t, "rows")
		var out table
		out.start([]string{"a\tb", ""})
		for _, row := range want {
			out.add(row)
		}
		var got [][][]byte
		for _, line := range strings.Split(strings.ToValidUTF8(out.String(), "?"), "\n")[2:] {
			var row [][]byte
			for field := range strings.SplitSeq(line, "\t") {
				switch {
				case field == "NULL":
					row = append(row, nil)
				case field[0] == '"':
					text, _ := strconv.Unquote(field)
					row = append(row, []byte(text))
				default:
					row = append(row, []byte(field))
				}
			}
			got = append(got, row)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q reads back as %q", out.String(), got)
		}
	})
}
