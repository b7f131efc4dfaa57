// Package mem is the memory budget that operators share, and the allocator of their big arrays.
package mem

import "sync/atomic"

// Budget counts the bytes that a run's operators hold against one limit. It is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit is the size of the budget in bytes.
func (b *Budget) Limit() int64 { return b.limit }

// IsUnder reports whether at most a fraction of the budget is held.
func (b *Budget) IsUnder(numerator, denominator int64) bool {
	return b.used.Load() <= b.limit/denominator*numerator
}

// Account returns a new holder's share of the budget.
func (b *Budget) Account() *Account { return &Account{budget: b} }

// Account is what one goroutine's part of an operator holds.
type Account struct {
	budget *Budget
	held   int64
}

// Hold records that the holder now has size bytes in all, and reports whether the run is within its budget.
// When it is not, a holder that can spill should, and then call Hold again with what is left.
func (a *Account) Hold(size int64) bool {
	b := a.budget
	if size == a.held {
		return b.used.Load() <= b.limit
	}
	used := b.used.Add(size - a.held)
	a.held = size
	return used <= b.limit
}

// Release gives back all that the holder has.
func (a *Account) Release() { a.Hold(0) }
