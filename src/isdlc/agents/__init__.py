"""The headless loop, and one driver for each agent."""
