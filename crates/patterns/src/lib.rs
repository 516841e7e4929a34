//! Periods, formulas, recurrences and rules in a table of exact values.
