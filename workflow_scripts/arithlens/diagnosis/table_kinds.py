"""The columns that `accuracy_row` and `fit_row` give, for the tables that hold them."""

SCORE_COLUMNS = "problems n over_chance leakage hallucination other non_digit"
SCORE_ESTIMATES = "digit_accuracy whole_sums off_by_one"
FIT_COLUMNS = "n errors bias lapse r2 sigma_ls note rests_on_tens"
FIT_ESTIMATES = "sigma r2_ls r2_dense"
