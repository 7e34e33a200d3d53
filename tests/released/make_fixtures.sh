#!/bin/bash
# Makes outputs.tar.xz with the pu-bench on the PATH, which must be that of commit 4c5b098.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir /tmp/released  # MLflow stores absolute paths, so the folder's name is a neutral one
cd /tmp/released
cp "$here/../../pu_bench/data/bundle/heart_cleveland.csv" heart.csv
cp "$here/../../examples/customers.csv" .

pu-bench reproduce dataset=heart seed=0,1 noise.rate=0,0.2
pu-bench run dataset=heart prior=corrected
pu-bench run dataset=table dataset.file=heart.csv dataset.label=disease method=weighted_logistic
pu-bench run dataset=heart method=upu trainer.lr=1e30 || true  # diverges
pu-bench fit customers.csv --label is_client --method weighted_logistic --out model

# A result waits in pending/ when the store refuses it.
sql() { python -c "import sqlite3, sys; sqlite3.connect('outputs/mlflow.db').execute(sys.argv[1])" "$1"; }
sql "CREATE TRIGGER refuse BEFORE INSERT ON runs BEGIN SELECT RAISE(ABORT, 'refused'); END"
pu-bench run dataset=heart method=ramp seed=7 || true
sql "DROP TRIGGER refuse"
sql "UPDATE runs SET user_id = 'user'"
sql "VACUUM"

mkdir expected
mv outputs/report/*.csv expected
tar --owner=0 --group=0 --numeric-owner -cJf "$here/outputs.tar.xz" \
    heart.csv expected outputs/mlflow.db outputs/pending/*
