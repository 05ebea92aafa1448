"""Study links: recruiters, consent, attention checks, participants and paying them."""
