package info

// GetFields returns Fields, or nil for a nil Resource.
func (r *Resource) GetFields() map[string]*Schema {
	if r == nil {
		return nil
	}
	return r.Fields
}

// GetFields returns Fields, or nil for a nil DataSource.
func (d *DataSource) GetFields() map[string]*Schema {
	if d == nil {
		return nil
	}
	return d.Fields
}

// HasDefault reports whether the field has a Default.
func (s Schema) HasDefault() bool { return s.Default != nil }
