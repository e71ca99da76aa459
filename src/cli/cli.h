/* cli.h - the whole command line: picks the command and runs it. */
#ifndef LANEVIEW_CLI_CLI_H
#define LANEVIEW_CLI_CLI_H

struct communicator;

/* Sets up the heap and standard error. Call it first. */
void cli_prepare(void);
int cli_run(int argc, char **argv);
/* The same for each process of laneview-mpi. */
int cli_run_in_communicator(int argc, char **argv, struct communicator *communicator);

#endif
