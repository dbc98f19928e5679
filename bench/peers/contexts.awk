# `seq-contexts` for plain TSV.
BEGIN { FS = OFS = "\t"; print "#symbol", "left", "right", "count" }
{
    left = ""
    for (i = 1; i <= NF; i++) { print $i "\t" left "\t" $(i + 1) "\t1"; left = $i }
}
