# 10,000 news items with crowd workers' wrong labels, business against the rest
_target_: pu_bench.data.crowd.noisy_agnews
root: ~/.cache/pu-bench
download: true
positive: [2]  # 0 world, 1 sports, 2 business, 3 science
preprocess: tfidf
suggests: {encoder: sentence-transformers/all-MiniLM-L6-v2, batch_size: 64, C: 0.003}
