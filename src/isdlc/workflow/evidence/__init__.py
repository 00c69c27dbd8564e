"""What a finished build leaves on the record: `evidence.json`, and the report that is rendered from it."""
