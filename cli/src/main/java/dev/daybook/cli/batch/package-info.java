/** Reads batch scripts, and puts their Flux, Slurm or PBS directives into Daybook's options. */
package dev.daybook.cli.batch;
