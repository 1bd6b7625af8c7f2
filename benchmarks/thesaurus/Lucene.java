// Searches with real Lucene, for `python -m benchmarks.thesaurus.search --lucene JARS`.
// Arguments: a file with a document on each line, one with a query on each, and synonym files.
// Prints the numbers of each query's ten best documents, without synonyms and then with each file.

import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.synonym.*;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

public class Lucene {
    public static void main(String[] files) throws Exception {
        var english = new EnglishAnalyzer();
        var index = new ByteBuffersDirectory();
        try (var writer = new IndexWriter(index, new IndexWriterConfig(english).setRAMBufferSizeMB(512))) {
            for (String text : Files.readAllLines(Path.of(files[0])))
                writer.addDocument(List.of(new TextField("text", text, Field.Store.NO)));
        }
        var searcher = new IndexSearcher(DirectoryReader.open(index));
        var analyzers = new ArrayList<Analyzer>(List.of(english));
        for (String file : Arrays.copyOfRange(files, 2, files.length)) analyzers.add(expanding(file));
        var out = new StringBuilder();
        for (Analyzer analyzer : analyzers) {
            for (String text : Files.readAllLines(Path.of(files[1]))) {
                Query query = new QueryBuilder(analyzer).createBooleanQuery("text", text);
                if (query != null)
                    for (ScoreDoc hit : searcher.search(query, 10).scoreDocs) out.append(hit.doc + " ");
                out.append("\n");
            }
        }
        System.out.print(out);
    }

    /** The English analyser, and then the rules, which are themselves read by that analyser. */
    static Analyzer expanding(String file) throws Exception {
        var parser = new SolrSynonymParser(true, true, new EnglishAnalyzer());
        parser.parse(Files.newBufferedReader(Path.of(file)));
        SynonymMap rules = parser.build();
        var english = new EnglishAnalyzer();
        return new AnalyzerWrapper(Analyzer.GLOBAL_REUSE_STRATEGY) {
            protected Analyzer getWrappedAnalyzer(String field) { return english; }

            protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents inner) {
                var filter = new SynonymGraphFilter(inner.getTokenStream(), rules, false);
                return new TokenStreamComponents(inner.getSource(), filter);
            }
        };
    }
}
