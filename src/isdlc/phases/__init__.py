"""What analyze and build share: definitions, briefs and the answer."""
