package released

import "testing"

func TestAReleasedDataFolderStillWorks(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format string) { exercise(t, unpackEmbedded(t, format)) })
}
