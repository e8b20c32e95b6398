/* Parses a catalogue in XML, with namespaces. */
#include <stdio.h>
#include <stdlib.h>

#include "expat.h"

enum { ITEMS = 4000 };

static void start(void *digest, const char *name, const char **attributes) {
  unsigned long *sum = digest;
  *sum = *sum * 31 + name[0];
  for (; *attributes; attributes += 2) *sum = *sum * 31 + attributes[1][0];
}

static void text(void *digest, const char *characters, int length) {
  *(unsigned long *)digest += length + characters[0];
}

int main(int argc, char **argv) {
  char *document = malloc(ITEMS * 256), *end = document;
  end += sprintf(end, "<catalogue xmlns='urn:shop' xmlns:p='urn:price'>\n");
  for (int i = 0; i < ITEMS; i++)
    end += sprintf(end,
                   "<item id='n%d' kind=\"k%d\" p:cents='%d'>\n <name lang='en'>Nuts &amp; bolts, size %d</name>\n"
                   " <!-- checked --><tag%d/><note>caf\xC3\xA9 &#x41;</note>\n</item>\n",
                   i, i % 7, i * 37 % 1000, i % 40, i % 23);
  end += sprintf(end, "</catalogue>\n");

  unsigned long digest = 0;
  for (int round = 3 * (argc > 1 ? atoi(argv[1]) : 1); round > 0; round--) {
    XML_Parser parser = XML_ParserCreateNS(NULL, '|');
    /* Expat takes the seed of its hashes from the clock. */
    XML_SetHashSalt(parser, 1);
    XML_SetUserData(parser, &digest);
    XML_SetStartElementHandler(parser, start);
    XML_SetCharacterDataHandler(parser, text);
    if (XML_Parse(parser, document, end - document, 1) != XML_STATUS_OK) return 1;
    XML_ParserFree(parser);
  }
  printf("%lu\n", digest);
}
