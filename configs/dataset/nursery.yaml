# UCI: 12,960 applications to nursery schools, positive if of special priority
_target_: pu_bench.data.tables.bundled
name: nursery
preprocess: columns
