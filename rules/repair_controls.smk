# A figure of the other analyses' tables, with no job of its own.
analysis("arithlens.repair.analyses.controls")
