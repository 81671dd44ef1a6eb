/* Makes a backend into a command. */
#include <tilecheck_serve.h>

int main(void) { return tilecheck_serve(tilecheck_open()); }
