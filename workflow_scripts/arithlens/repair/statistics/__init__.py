"""Tables made from the stored measurements: accuracy curves, elbows and AUCs, with intervals."""
