"""Running a system's rules: for every outcome in turn, or with dice that are rolled."""
