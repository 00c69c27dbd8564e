"""What interrupts a build: approving, waiving, going back and cancelling."""
