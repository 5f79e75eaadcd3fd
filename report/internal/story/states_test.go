package story

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/sim"
)

func TestALongValueIsCutBetweenItsItemsOnlyIfItHasThem(t *testing.T) {
	items := []string{"the first, oldest entry of all", "a second, middling entry", "a third, new entry"}
	list := recording.Field{Field: sim.Field{Name: "log", Value: strings.Join(items, ", ")}, Items: items}
	assert.Equal(t, "…, a second, middling entry, a third, new entry", shorten(list))

	plain := recording.Field{Field: list.Field, Items: []string{list.Value}}
	assert.Equal(t, "…try of all, a second, middling entry, a third, new entry", shorten(plain))

	short := recording.Field{Field: sim.Field{Name: "log", Value: "1, 2"}, Items: []string{"1", "2"}}
	assert.Equal(t, "1, 2", shorten(short))
}

func TestALogHasGrownOnlyIfItsOldItemsAreUnchanged(t *testing.T) {
	assert.True(t, startsWith([]string{"1@1", "2@1"}, []string{"1@1"}))
	assert.True(t, startsWith([]string{"1@1"}, nil))
	assert.False(t, startsWith([]string{"1@12"}, []string{"1@1"}))
	assert.False(t, startsWith([]string{"1@1"}, []string{"1@1", "2@1"}))
}
