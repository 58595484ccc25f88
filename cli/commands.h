#pragma once

#include "cli/command_line.h"

// One function a subcommand, each in the file of its name. Failure is an exception.
namespace tokin::cli {

// What runs without a subcommand: USI on standard input and output.
void run_engine();

void run_eval(Arguments arguments);
void run_bench_nn(Arguments arguments);
void run_match(Arguments arguments);
void run_tournament(Arguments arguments);
void run_connect(Arguments arguments);
void run_convert(Arguments arguments);
void run_book_build(Arguments arguments);
void run_book_deepen(Arguments arguments);
void run_book_merge(Arguments arguments);
void run_label(Arguments arguments);
void run_mate(Arguments arguments);
void run_options(Arguments arguments);
void run_agree(Arguments arguments);
void run_bench_search(Arguments arguments);
void run_bench_clock(Arguments arguments);
void run_book_openings(Arguments arguments);
void run_tune(Arguments arguments);
void run_bench_mate(Arguments arguments);
void run_play(Arguments arguments);
void run_review(Arguments arguments);
void run_selfplay(Arguments arguments);
void run_bench_selfplay(Arguments arguments);
void run_doctor(Arguments arguments);
void run_duel(Arguments arguments);
void run_perft(Arguments arguments);

}  // namespace tokin::cli
