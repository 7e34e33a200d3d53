from pu_bench.methods import self_pu


def test_self_pu_trusts_the_surest_rows_in_the_classes_proportions(row):
    scores, pool = row(9, 5, -1, 3, -4, 0, -2, 1, -3), row(0, 1, 1, 1, 1, 1, 1, 1, 1)
    signs = self_pu.trusted_signs(scores, pool, row(0.25)[0], share=0.5)
    assert signs.tolist() == [[0, 1, 0, 0, -1, 0, -1, 0, -1]]
