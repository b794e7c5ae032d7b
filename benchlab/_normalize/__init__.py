"""From printed figures to what they mean: units, metrics and plausibility."""
