/* option_checks.h - which options go together. */
#ifndef LANEVIEW_CLI_OPTION_CHECKS_H
#define LANEVIEW_CLI_OPTION_CHECKS_H

#include "cli/options.h"

/* Once all are taken. It also settles what follows from several, such as the form of the output. */
bool options_check(struct options *options, const struct command *command, struct error *error);

#endif
