"""One driver for each kind of agent."""
