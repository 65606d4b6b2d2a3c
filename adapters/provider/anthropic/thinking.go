package anthropic

import (
	"strconv"
	"strings"

	"mirror/adapters/provider/link"
	"mirror/domain/model"
)

const leastBudget = 1024

// offerThinking asks for the effort in the way of the model's generation.
func offerThinking(turn *link.Turn, post *link.Post) {
	const firstAdaptive, firstAlwaysOn = 46, 55
	id, effort := turn.Model.ID, turn.Effort
	if generation(id) < firstAdaptive {
		budget := map[model.Effort]int{
			model.EffortMinimal: leastBudget, model.EffortLow: 4000, model.EffortMedium: 10000,
			model.EffortHigh: 16000, model.EffortXHigh: 24000, model.EffortMax: 32000,
		}[effort]
		if budget = min(budget, turn.MaxTokens*3/4); budget >= leastBudget {
			turn.Offer(post, "thinking", link.Object{"type": "enabled", "budget_tokens": budget})
		}
		return
	}
	alwaysOn := strings.Contains(id, "fable") || generation(id) >= firstAlwaysOn && !strings.Contains(id, "haiku")
	if effort == model.EffortNone && !alwaysOn {
		turn.Offer(post, "thinking", link.Object{"type": "disabled"})
		return
	}
	if effort == model.EffortNone || effort == model.EffortMinimal {
		effort = model.EffortLow
	}
	turn.Offer(post, "thinking", link.Object{"type": "adaptive", "display": "summarized"})
	if effort != "" {
		turn.Offer(post, "output_config", link.Object{"effort": effort})
	}
}

// generation is 46 for claude-opus-4-6-20260205, and zero for other vendors' models.
func generation(id string) int {
	_, name, _ := strings.Cut(id, "claude")
	var digits string
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(word) > 1 {
			break
		}
		digits += word
	}
	number, _ := strconv.Atoi((digits + "00")[:2])
	return number
}
