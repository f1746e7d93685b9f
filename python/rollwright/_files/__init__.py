"""Character files, their JSON Schemas, and rosters."""
