package inventory

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argocdsteward/argocd-steward/object"
)

// Plan is what one run of the Job has to do.
type Plan struct {
	// Candidates are the objects that Argo CD was allowed to prune and that no
	// generation with a marker holds, sorted.
	Candidates []object.Key
	// Superseded generations hold nothing that the Job's own lacks. They are
	// retired at once, marker and all.
	Superseded []Stored
	// Pruned generations have lost their marker. They are retired once their
	// candidates are dealt with.
	Pruned []Stored
	// Waiting generations keep their marker until a sync with prune on.
	Waiting []Stored
	// Unreadable generations have lost their marker, and are left alone.
	Unreadable []Stored
	// AllowDataLoss needs the opt-in of every generation with a marker. Sources
	// that share an id share a Job, and one must not opt in for another.
	AllowDataLoss bool
}

// NewPlan compares the Job's own generation with the others of its source. Their
// keys must have been resolved alike. It fails when it cannot tell what is still
// in Git, and then nothing may be deleted.
func NewPlan(own Stored, others []Stored) (Plan, error) {
	switch {
	case own.Err != nil:
		return Plan{}, fmt.Errorf("inventory %s cannot be read: %w", own.Home.GetName(), own.Err)
	case own.MarkerGone:
		return Plan{}, fmt.Errorf("the Job's own marker, %s, is not there", own.Marker())
	}
	plan := Plan{AllowDataLoss: own.AllowDataLoss}
	current := sets.New(own.Objects...)
	held, released := current.Clone(), sets.New[object.Key]()
	for _, other := range others {
		plan.AllowDataLoss = plan.AllowDataLoss && (other.MarkerGone || other.AllowDataLoss)
		switch {
		case other.Err != nil && !other.MarkerGone:
			return Plan{}, fmt.Errorf("inventory %s still has its marker and cannot be read: %w", other.Home.GetName(), other.Err)
		case other.Err != nil:
			plan.Unreadable = append(plan.Unreadable, other)
		case current.HasAll(other.Objects...):
			plan.Superseded = append(plan.Superseded, other)
		case other.MarkerGone:
			plan.Pruned = append(plan.Pruned, other)
			released.Insert(other.Objects...)
		default:
			plan.Waiting = append(plan.Waiting, other)
			held.Insert(other.Objects...)
		}
	}
	plan.Candidates = released.Difference(held).UnsortedList()
	slices.SortFunc(plan.Candidates, object.Key.Compare)
	return plan, nil
}
