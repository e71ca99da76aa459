#include "analysis/ledger.h"

void ledger_charge(struct ledger *ledger, struct cause cause, struct episode episode) {
    if (episode.lost_ns <= 0) return;
    struct account *account = dict_value(&ledger->causes, &ledger->accounts, &cause, sizeof cause);
    ledger->failed |= !account;
    if (!account) return;
    account->cause = cause;
    account->count++;
    account->lost_ns = sum64(account->lost_ns, episode.lost_ns);
    account->work_ns = sum64(account->work_ns, episode.work_ns);
    account->intervals += episode.intervals;
    if (episode.lost_ns <= account->worst[WORST_KEPT - 1].lost_ns) return;
    size_t at = WORST_KEPT - 1;
    for (; at > 0 && account->worst[at - 1].lost_ns < episode.lost_ns; at--)
        account->worst[at] = account->worst[at - 1];
    account->worst[at] = episode;
}
