# `seq-decompose -n 5` for plain TSV.
BEGIN { FS = OFS = "\t"; print "#id", "seq" }
NF <= 5 { print NR, $0; next }
{
    run = NR
    for (k = 1; k <= 5; k++) { run = run "\t" $k; print run }
    run = ""
    for (k = 0; k < 5; k++) { run = "\t" $(NF - k) run; print NR run }
    for (i = 1; i + 4 <= NF; i++) print NR "\t" $i "\t" $(i + 1) "\t" $(i + 2) "\t" $(i + 3) "\t" $(i + 4)
}
