package memory

import (
	"cmp"
	"math"
	"slices"

	"mirror/domain/keywords"
)

const (
	// Common is the number of memories from which a term tells little, and is counted no further.
	Common = 200
	// rare is the most memories that can hold a term which is enough by itself.
	rare = 5
	// maxTerms bounds the cost of a long prompt.
	maxTerms = 24
)

// Query returns the terms to look a text up by: of a long one, those at both ends.
func Query(text string) []string {
	const margin = 2000
	if len(text) > 2*margin {
		text = text[:margin] + " " + text[len(text)-margin:]
	}
	terms := keywords.Of(text)
	if len(terms) > maxTerms {
		terms = slices.Delete(terms, maxTerms/2, len(terms)-maxTerms/2)
	}
	return terms
}

// Matches are the memories that hold some terms.
type Matches struct {
	Memories []Memory
	// Holders counts the memories that hold each term, up to Common.
	Holders map[string]int
}

func weight(holders int) float64 { return math.Log(1 + Common/float64(max(holders, 1))) }

// Shortlist helps a store choose. Given for each term the serial numbers of the
// memories that hold it, it returns those with the most and rarest terms, and then the newest.
func Shortlist(holders [][]int64, limit int) []int64 {
	scores := map[int64]float64{}
	for _, serials := range holders {
		worth := weight(len(serials))
		for _, serial := range serials {
			scores[serial] += worth
		}
	}
	type scored struct {
		serial int64
		score  float64
	}
	ranked := make([]scored, 0, len(scores))
	for serial, score := range scores {
		ranked = append(ranked, scored{serial, score})
	}
	slices.SortFunc(ranked, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.serial, a.serial)) })
	best := make([]int64, min(len(ranked), limit))
	for i := range best {
		best[i] = ranked[i].serial
	}
	return best
}

// Ranked returns the memories, best first. If strict, it leaves out those that
// share just one everyday term with the query.
func (m Matches) Ranked(query []string, strict bool) []Memory {
	scores := map[Ref]float64{}
	ranked := slices.DeleteFunc(slices.Clone(m.Memories), func(memory Memory) bool {
		terms, shared, telling := memory.Terms(), 0, len(query) == 1
		for _, term := range query {
			if slices.Contains(terms, term) {
				// A long note shares words with everything.
				scores[memory.Ref] += weight(m.Holders[term]) / math.Log(float64(20+len(terms)))
				shared, telling = shared+1, telling || m.Holders[term] <= rare
			}
		}
		return shared == 0 || strict && shared == 1 && !telling
	})
	slices.SortStableFunc(ranked, func(a, b Memory) int { return cmp.Compare(scores[b.Ref], scores[a.Ref]) })
	return ranked
}
