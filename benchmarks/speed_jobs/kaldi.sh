#!/bin/bash
# Kaldi's i-vector recipe in two jobs. Usage: kaldi.sh train|extract|score DATA WORK
set -euo pipefail
data=$2 work=$3
both() { "$@" 0 & local first=$!; "$@" 1; wait $first; }

features() { # list, job
    awk "NR % 2 == $2" "$data/$1.scp" >"$work/$1.$2.scp"
    compute-mfcc-feats --sample-frequency=8000 --num-ceps=20 --high-freq=3700 "scp:$work/$1.$2.scp" "ark:$work/$1.mfcc.$2"
    compute-vad --vad-energy-threshold=5.5 "ark:$work/$1.mfcc.$2" "ark:$work/$1.vad.$2"
    add-deltas "ark:$work/$1.mfcc.$2" ark:- | apply-cmvn-sliding --center=true ark:- ark:- |
        select-voiced-frames ark:- "ark,s,cs:$work/$1.vad.$2" "ark:$work/$1.feats.$2"
}
posteriors() { gmm-global-get-post --n=20 --min-post=0.025 "$work/ubm" "ark:$work/$1.feats.$2" "ark:$work/$1.post.$2"; }
accumulate() { ivector-extractor-acc-stats --num-threads=1 "$work/extractor" "ark:$work/train.feats.$1" "ark,s,cs:$work/train.post.$1" "$work/stats.$1"; }
vectors() { ivector-extract --compute-objf-change=false "$work/extractor" "ark:$work/$1.feats.$2" "ark,s,cs:$work/$1.post.$2" "ark:$work/$1.vectors.$2"; }
projected() { echo "ark:cat $work/$1.vectors.? | ivector-subtract-global-mean $work/mean ark:- ark:- | transform-vec $work/lda ark:- ark:- | ivector-normalize-length ark:- ark:- |"; }

case $1 in
train)
    both features train
    gmm-global-init-from-feats --num-threads=2 --num-frames=500000 --num-gauss=256 --num-gauss-init=128 --num-iters=20 "ark:cat $work/train.feats.?|" "$work/ubm"
    both posteriors train
    ivector-extractor-init --ivector-dim=200 --use-weights=false "gmm-global-to-fgmm $work/ubm -|" "$work/extractor"
    for _ in 1 2 3 4 5; do
        both accumulate
        ivector-extractor-sum-accs "$work/stats.0" "$work/stats.1" "$work/stats"
        ivector-extractor-est --num-threads=2 "$work/extractor" "$work/stats" "$work/extractor"
    done
    both vectors train
    ivector-mean "ark:cat $work/train.vectors.?|" "$work/mean"
    ivector-compute-lda --dim=200 "ark:cat $work/train.vectors.? | ivector-subtract-global-mean ark:- ark:- |" "ark:$data/utt2spk" "$work/lda"
    ivector-compute-plda "ark:$data/spk2utt" "$(projected train)" "$work/plda"
    ;;
extract)
    both features test
    both posteriors test
    both vectors test
    ;;
score)
    ivector-plda-scoring "$work/plda" "$(projected test)" "$(projected test)" "$data/trials" "$work/scores"
    ;;
esac
