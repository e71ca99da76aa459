/* cli.h - the whole command line: picks the command and runs it. */
#ifndef LANEVIEW_CLI_CLI_H
#define LANEVIEW_CLI_CLI_H

int cli_run(int argc, char **argv);

#endif
