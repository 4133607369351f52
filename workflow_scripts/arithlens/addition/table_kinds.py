"""The columns that `accuracy_row` and `fit_rows` give, for the tables that hold them."""

SCORE_COLUMNS = "problems n leakage hallucination other non_digit"
SCORE_ESTIMATES = "digit_accuracy whole_sums off_by_one"
FIT_COLUMNS = "n errors lapse r2 sigma_ls note rests_on_tens"
FIT_ESTIMATES = "sigma r2_ls"
