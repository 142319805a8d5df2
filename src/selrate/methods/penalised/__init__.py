"""The lasso and its relatives: a path of penalised fits, among which a rule then picks one.

`selecting` has the methods and `penalties` what sets them apart. They share `path` and `solver`.
"""
