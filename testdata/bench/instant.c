// An nvcc that does nothing, so that only the cost of reaching it is measured.
// With PEAK set, it prints the most memory that its parent has held.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words) {
  if (count == 2 && !strcmp(words[1], "--version")) puts("Cuda compilation tools, release 12.9, V12.9.0");
  if (!getenv("PEAK")) return 0;
  char line[256];
  snprintf(line, sizeof line, "/proc/%d/status", getppid());
  for (FILE *status = fopen(line, "r"); status && fgets(line, sizeof line, status);)
    if (!strncmp(line, "VmHWM:", 6)) printf("%d\n", atoi(line + 6));
  return 0;
}
