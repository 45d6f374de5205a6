package handles

// Totals returns the level of the last sample, and an owner's count in the last dump.
func (s *Sampler) Totals(owner string) (level, dumped int) {
	return s.total.count, s.byOwner[owner].count
}
