# Held-out error against size, one point for each way to learn. Usage: gnuplot -c plot.gp POINTS
stats ARG1 every ::1 nooutput
set terminal svg size 720,440 font "sans,13" background "white"
set title "Each point is one way to decompose and split; squares use whole sequences"
set xlabel "symbols in all grammars"
set ylabel "held-out error"
set logscale x
set yrange [0:*]
set grid linecolor "#dddddd"
set key outside right top
set linetype 1 linecolor "#0072b2"
set linetype 2 linecolor "#e69f00"
set linetype 3 linecolor "#009e73"
plot for [i=1:STATS_blocks] ARG1 index i-1 using 1:2 title columnheader(1) linetype i pointtype 7 pointsize 0.5, \
     for [i=1:STATS_blocks] ARG1 index i-1 using 1:($3 == 1 ? $2 : NaN) notitle linetype i pointtype 4 pointsize 1.3 linewidth 2
