# EM over the class and the chance of a label, both logistic (Bekker et al. 2019)
_target_: pu_bench.methods.sar_em.SarEM
propensity_columns: null  # those on which the chance of a label may depend; null is all
balance: ${trainer.balance}

_search_:
  space:
    C: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 3.0, 10.0]
