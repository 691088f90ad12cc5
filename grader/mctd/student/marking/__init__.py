"""From trials and diagnoses to a `Result`."""
